"""Small utilities that every layer may use. They import nothing else of the package."""
