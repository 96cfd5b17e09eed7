//! Every reader, on damaged input.
