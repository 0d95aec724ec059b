"""Finding the incidents in a log, which takes neither labels nor a model. It starts in `incident_log`."""
