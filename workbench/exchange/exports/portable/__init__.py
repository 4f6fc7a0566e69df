"""What the formats of other prompt tools share: messages as templates, and the languages that they are written in."""
