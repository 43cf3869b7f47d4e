"""The runs, offered to an agent over MCP. It only reads, and keeps held-out answers back."""
