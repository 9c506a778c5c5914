//! What the model is sent stays small, and says what it leaves out.

mod corrections;
mod pruning;
mod rooms;
mod summaries;
mod tools;
