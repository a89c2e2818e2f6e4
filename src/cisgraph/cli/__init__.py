"""The commands. Each is one call into the library, which it imports only when run."""
