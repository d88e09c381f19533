"""The networks, defined once in torch. Training and the ONNX export both use them."""
