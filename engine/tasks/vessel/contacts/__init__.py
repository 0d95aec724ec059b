"""From hours of sound to contacts: each passage of a vessel, with its times, its signature and its name.

samples -> slices -> the finder, which discounts the site -> contacts -> naming
"""
