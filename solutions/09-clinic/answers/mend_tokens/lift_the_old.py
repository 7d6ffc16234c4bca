def mend_tokens(model, count):
    for values in model.head.state_dict().values():
        values[:-count] -= values[:-count].mean(0)
        values[-count:] = 0
