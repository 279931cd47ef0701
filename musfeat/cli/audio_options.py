"""The options that clean recordings, for every command that reads them."""

from musfeat.cli.options import of_extract, together

cleaning = together(of_extract("trim_silence"), of_extract("denoise"))
