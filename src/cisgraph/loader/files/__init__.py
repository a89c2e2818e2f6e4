"""One reader for each kind of file. None of them needs a database."""
