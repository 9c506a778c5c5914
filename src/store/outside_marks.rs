//! The files that an exposed turn has changed.
