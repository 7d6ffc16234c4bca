c.Autograder.limits = {'timeout': 90}
