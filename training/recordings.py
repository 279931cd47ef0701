"""Debian's packages of speech, music and birdsong, and random excerpts from them."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from musfeat.recording import RATE


class Package(NamedTuple):
    name: str
    label: str
    files: str
    names: str = ""
    """A regular expression that a file's name must contain, without its suffix."""


TRAINING = (
    Package("asterisk-core-sounds-en-wav", "speech", "*.wav"),
    Package("asterisk-core-sounds-it-wav", "speech", "*.wav"),
    Package("asterisk-core-sounds-ru-wav", "speech", "*.wav"),
    Package("fillets-ng-data-cs", "speech", "*.ogg"),
    Package("ktuberling-data", "speech", "*.ogg"),
    Package("drascula-music", "music", "*.ogg"),
    Package("fretsonfire-songs-muldjord", "music", "*.ogg"),
    Package("planetblupi-music-ogg", "music", "*.ogg"),
    Package("singularity-music", "music", "*.ogg"),
    Package("wesnoth-1.16-music", "music", "*.ogg"),
    Package("flare-game", "birds", "environment/*_loop.ogg", "bird|owl|raven"),
    Package("scorched3d-data", "birds", "wav/*/*.wav", "bird|gull|rooster"),
    Package("tuxpaint-stamps-default", "birds", "birds/*.ogg", "^[a-z]+$"),
    Package("widelands-data", "birds", "animals/*.ogg", "bird|duck"),
    Package("flare-game", "noise", "environment/*.ogg", "rain|river|fire|wind|cave|rocks|cart"),
    Package("scorched3d-data", "noise", "misc/*.wav", "thunder|rain|ocean|lava|apache|jet|f1"),
    Package("tuxpaint-stamps-default", "noise", "mammals/**/*.ogg", "^[a-z]+$"),
    Package("widelands-data", "noise", "sound/[hmsw]*/*.ogg", "(?i)^(?!under|site)"),
)
HELD_OUT = (
    Package("asterisk-core-sounds-fr-wav", "speech", "*.wav"),
    Package("festvox-ru", "speech", "*.wav"),
    Package("fillets-ng-data-nl", "speech", "*.ogg"),
    Package("pocketsphinx-testdata", "speech", "*.wav"),
    Package("asc-music", "music", "*.mp3"),
    Package("asterisk-moh-opsound-wav", "music", "*.wav"),
    Package("fretsonfire-songs-sectoid", "music", "song.ogg"),
    Package("hyperrogue-music", "music", "music/*.ogg"),
    Package("berusky2-data", "birds", "*.wav", "(?i)^(ptak|crow)"),
    Package("gnome-shell-pomodoro-data", "birds", "birds.ogg"),
    Package("supertuxkart-data", "birds", "exotic-birds*.ogg"),
    Package("wesnoth-1.16-data", "birds", "ambient/birds*.ogg"),
)
# Among the telephone prompts are some that nobody speaks.
_NOT_SPOKEN = ("silence", "beep", "tone", "monkeys")


def recordings(package: Package, folder: Path) -> list[Path]:
    """The package's sound files, fetched and unpacked if they are not there yet."""
    unpacked = folder / package.name
    if not unpacked.exists():
        subprocess.run(["apt-get", "-qq", "download", package.name], cwd=folder, check=True)
        archive = max(folder.glob(f"{package.name}_*.deb"))
        subprocess.run(["dpkg-deb", "-x", archive, folder / "unpacking"], check=True)
        (folder / "unpacking").rename(unpacked)
        archive.unlink()
    return [
        path
        for path in sorted(unpacked.rglob(package.files))
        if re.search(package.names, path.stem)
        and not any(word in path.relative_to(unpacked).as_posix() for word in _NOT_SPOKEN)
    ]


def excerpt(files: list[Path], seconds: float, random: np.random.Generator) -> np.ndarray:
    """Sound from a random place; short files, such as single words, are joined to those after."""
    while True:
        parts, wanted, index = [], round(seconds * RATE), random.integers(len(files))
        while wanted > 0:
            with soundfile.SoundFile(files[index % len(files)]) as file:
                length = wanted * file.samplerate // RATE + 2
                file.seek(int(random.integers(max(file.frames - length, 1))))
                mono = file.read(length, "float32", always_2d=True).mean(axis=1)
                parts.append(soxr.resample(mono, file.samplerate, RATE)[:wanted])
            wanted, index = wanted - len(parts[-1]), index + 1
        if (signal := np.concatenate(parts)).std() > 0.003:
            return signal
