"""Small widgets that every view shares. Import each from its module: `plot` loads pyqtgraph."""
