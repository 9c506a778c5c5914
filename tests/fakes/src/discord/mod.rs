//! A fake discord server.
