def mend_draws(model):
    for weights in model.state_dict().values():
        spread = weights.shape[1] ** -0.5
        weights[weights.abs() > 10 * spread] = 0
        if weights.std() > 1.25 * spread:
            weights *= spread / weights.std()
        if weights[0].equal(weights[len(weights) // 4]):
            weights.normal_(0, spread)
