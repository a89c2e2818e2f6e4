"""A small simulated world with a planted answer, taken through the whole product."""
