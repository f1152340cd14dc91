"""What a user puts in their own definitions: `model_asset`, `duty_asset` and their sensor."""
