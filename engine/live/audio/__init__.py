"""What lies behind `engine.live.devices`: a process for each open device, their names, and their sharing."""
