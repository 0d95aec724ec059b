"""What a task, a method and a trained model are, and how a model is stored."""
