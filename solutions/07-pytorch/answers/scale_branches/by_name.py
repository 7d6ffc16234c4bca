def scale_branches(model):
    chosen = [values for name, values in model.state_dict().items() if ".last." in name]
    for values in chosen:
        values *= (len(chosen) / 2) ** -0.5
