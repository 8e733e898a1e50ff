//! `Providers` against loopback servers that speak the providers' protocols.
#![cfg(feature = "providers")]

mod events;
mod faults;
mod history;
mod protocol;
mod real_model;
mod real_ollama;
mod requests;
mod server;
mod sessions;
mod streams;
