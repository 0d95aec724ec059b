"""Reports, as PDF and as one self-contained HTML file, drawn from the same figures as the window's."""
