"""What each task holds while the user works, and the commands that change it. Nothing here knows Qt.

`TaskController` has what every task shares. `RecordingController` and `TableController` add the data, and
`VesselController` adds enrolment. A command that takes time hands back a `Job`.
"""
