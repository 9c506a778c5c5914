//! A fake telegram server.
