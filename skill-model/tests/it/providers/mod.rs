//! `Providers` against loopback servers that speak the providers' protocols.
#![cfg(feature = "http")]

mod dialects;
mod events;
mod faults;
mod history;
mod protocol;
mod real_model;
mod real_ollama;
mod recovery;
mod requests;
mod server;
mod sessions;
mod streams;
