//! Every retry ends, and a fault in one row, file or request stays there.
