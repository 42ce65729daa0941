"""The means of drawing over a viewport: lines, shapes, text and icons."""
