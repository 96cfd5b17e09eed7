"""Runs tests on a copy of the project, for `whytest seed`."""
