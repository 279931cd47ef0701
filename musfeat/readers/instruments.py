"""General MIDI programs from instrument names."""

import re
import unicodedata
from functools import cache, lru_cache

VOICE_PROGRAM = 52

# Patterns for whole words in English, Italian, German, French, Spanish, Dutch and Latin, with
# their abbreviations and Humdrum's codes. The first match wins, so specific names come first:
# "bass clarinet" must not match "bass", nor "viola da gamba" "viola".
_PROGRAMS = (
    (69, r"english horn|cor anglais|corn[oi] ingles[ei]?|englisch ?horn|engelse hoorn|cangl"),
    (71, r"basset ?t?horn|corn[oi] di bassetto|\w*[ck]larinet\w*|clar[aeps]?|bclar|cl|kl|klar"),
    (64, r"soprano? sax\w*|sax\w* soprano|saxs"),
    (66, r"tenor ?sax\w*|sax\w* tenore?|saxt"),
    (67, r"(barito?ne?|bass) ?sax\w*|sax\w* (bar[iy]ton[oe]?|bass[oe])|saxr|saxb"),
    (65, r"(alt)?sa(x|xa|xo\w*|ssofon\w*)"),
    (74, r"recorders?|\w*blockflo\w*|blokfluit|flaut[oia] d[ou]lc[ei]|flutes? a bec|fltd\w?"),
    (75, r"pan ?(flute|flote|pipes?)|panpi"),
    (72, r"(?<!violino )(?<!violoncello )piccolo|picco?|ottavino|kleine flote|petite flute|fife"),
    (78, r"(tin|penny) ?whistle|whistle"),
    (73, r"flutes?|flaut[oia]s?|(quer)?floe?ten?|fluit|traverso|flt\w?|fl"),
    (68, r"obo[ei][sn]?|hoboe?n?|hautbois|ob"),
    (70, r"\w*bassoons?|\w*fagot\w*|(contre)?bassons?|fag|fg|bsn"),
    (56, r"trumpets?|tromb[ae]|trompet\w*|clarin[oi]|cornet\w*|flugelhorn|tromp|tpt|trp"),
    (57, r"(bass)?trombon\w*|\w*posaunen?|sackbut|tromb|tromt|tbn"),
    (58, r"(bass)?tubas?|euphonium|sousaphone"),
    (60, r"(wald)?hoe?rn(s|er)?|corn[oi]|cors?|hoorn|trompas?|hn"),
    (42, r"violon[cs]h?ell?\w*|'?cell(o|os|i)|(viol[ae] d[ae] )?gamb[ae]|bass viol|vcl?|vlc"),
    (43, r"double ?bass(es)?|string bass|[ck]ontr[ae] ?bas\w*|contrabajos?|violone|cbass|cb|kb"),
    (40, r"violin\w*|violons?|geigen?|viool|fiddle|violn|vln?|vn"),
    (41, r"viol[ae][sn]?|bratschen?|altviool|viols?|vla|va"),
    (33, r"bass ?guitar|electric bass|e bass|bguit"),
    (32, r"acoustic bass"),
    (27, r"electric guitar|e gitarre|eguit"),
    (24, r"g(ui|i|hi)taa?r\w*|chitarr[ae]|guitr|gtr|lute|luth|laute|liuto|t[hi]e?orb[oae]|ukulele"),
    (25, r"mandolin\w*|mando|bouzouki"),
    (105, r"banjo"),
    (46, r"harp[es]?|harfen?|arp[ae]"),
    (6, r"harpsichord|(clavi)?cembalo|clavecin|klavecimbel|virginals?|spinet\w*|cemba?|hpschd"),
    (7, r"clavichord|clavi"),
    (4, r"electric piano|e piano"),
    (0, r"piano\w*|fortepiano|(hammer)?[ck]lavier|keyboard|forte|pno|pft?e?"),
    (8, r"celest[ae]?"),
    (9, r"glockenspiel|glock"),
    (11, r"vibra[pf]h?on[eo]?|vibra"),
    (12, r"marimba|marim"),
    (13, r"[xs][yi]lo[pf]h?on[eo]?|xylo"),
    (14, r"tubular bells|chimes?|campane"),
    (15, r"dulcimer|hackbrett|cimbalom|dulc"),
    (20, r"harmonium|reed organ|reedo"),
    (19, r"organ[ou]?|orgel|orgue|porta|org"),
    (21, r"a[ck][ck]ord[ei]ono?|fisarmonica|concertina|melodeon|accor"),
    (22, r"(mund)?harmoni[ck]a|armon"),
    (109, r"(bag)?pipes|bagpipe|dudelsack|cornemuse|gaita|bagp[is]"),
    (47, r"t[iy]mpan[io]|pauken?|timbales|timpa?"),
    (104, r"sitar"),
    (106, r"shamisen|shami"),
    (107, r"koto"),
    (77, r"shakuhachi|shaku"),
    (48, r"strings|archi|streicher|cordes"),
    (52, r"choir|chorus|choe?u?r|coro|koor"),
    (
        52,
        r"voices?|vocals?|voc[ei]|voix|voz|vox|(sing)?stimme|gesang|chant|canto|cantus|superius"
        r"|(mezzo)?sopran\w*|soprn|mezzo|treble|(contr)?alt(o|os|i|us)?|calto|(contra|counter)?"
        r"tenor(e|s|i)?|bar[iy]ton[eo]?|barit|bass(o|e|es|i|us)?(?! (drum|continuo))|quint(us|o)",
    ),
)


@lru_cache(maxsize=1024)
def program_of(name: str) -> int | None:
    """The program, from 0, for a name such as "Violino II", "2 Flöten" or Humdrum's "violn"."""
    plain = unicodedata.normalize("NFKD", name[:200].casefold()).encode("ascii", "ignore").decode()
    words = " ".join(re.findall("[a-z]+", plain))
    if not words:
        return None
    return next(
        (program for program, names in _PROGRAMS if _whole_word_pattern(names).search(words)), None
    )


@cache
def _whole_word_pattern(names: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{names})\b")


_GENERAL_MIDI = """
    acousticgrandpiano brightacousticpiano electricgrandpiano honkytonkpiano electricpiano1
    electricpiano2 harpsichord clavi celesta glockenspiel musicbox vibraphone marimba xylophone
    tubularbells dulcimer drawbarorgan percussiveorgan rockorgan churchorgan reedorgan accordion
    harmonica tangoaccordion acousticguitarnylon acousticguitarsteel electricguitarjazz
    electricguitarclean electricguitarmuted overdrivenguitar distortionguitar guitarharmonics
    acousticbass electricbassfinger electricbasspick fretlessbass slapbass1 slapbass2 synthbass1
    synthbass2 violin viola cello contrabass tremolostrings pizzicatostrings orchestralharp timpani
    stringensemble1 stringensemble2 synthstrings1 synthstrings2 choiraahs voiceoohs synthvoice
    orchestrahit trumpet trombone tuba mutedtrumpet frenchhorn brasssection synthbrass1 synthbrass2
    sopranosax altosax tenorsax baritonesax oboe englishhorn bassoon clarinet piccolo flute recorder
    panflute blownbottle shakuhachi whistle ocarina lead1square lead2sawtooth lead3calliope
    lead4chiff lead5charang lead6voice lead7fifths lead8bassandlead pad1newage pad2warm
    pad3polysynth pad4choir pad5bowed pad6metallic pad7halo pad8sweep fx1rain fx2soundtrack
    fx3crystal fx4atmosphere fx5brightness fx6goblins fx7echoes fx8scifi sitar banjo shamisen koto
    kalimba bagpipe fiddle shanai tinklebell agogo steeldrums woodblock taikodrum melodictom
    synthdrum reversecymbal guitarfretnoise breathnoise seashore birdtweet telephonering helicopter
    applause gunshot
"""


def general_midi_program(name: str) -> int | None:
    """The program, from 0, for one of General MIDI's own names, such as "Church_Organ"."""
    names, bare = _GENERAL_MIDI.split(), re.sub("[^a-z0-9]", "", name.lower())
    return names.index(bare) if bare in names else program_of(name)
