"""These modules turn a card's readings and Xids into a health verdict."""
