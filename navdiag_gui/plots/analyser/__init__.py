"""The one spectrum view, for the Signals tab, every task and Live. `panel.Analyser` is the widget."""
