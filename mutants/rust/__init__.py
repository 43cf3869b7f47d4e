"""Generated plants for Rust."""
