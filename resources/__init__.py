"""The icon, the style sheet, the report's template, the catalogue of bearings and the translation."""
