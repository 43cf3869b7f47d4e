"""Generated plants for JavaScript and TypeScript."""
