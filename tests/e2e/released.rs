//! What users stored with a released build opens whole, and the work in it is finished.
