//! Every shape that a released build stored is read, and written again, without loss.
