//! Every retry ends, and a fault in one row, file or request stays there.

mod clocks;
mod disks;
mod rows;
mod sending;
mod steps;
