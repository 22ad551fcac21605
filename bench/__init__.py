"""Speed and accuracy runs, and the clips and scripted judge that they share with the tests."""
