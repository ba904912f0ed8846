"""Running the Python of a Quarto page, for theme/engine.js."""
