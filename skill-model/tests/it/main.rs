//! Integration tests of the providers.

mod providers;
