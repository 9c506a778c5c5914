//! What is kept has an end, and what is deleted is not deleted in secret.
