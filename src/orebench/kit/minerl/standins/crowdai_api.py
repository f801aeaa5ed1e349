from orebench.kit.minerl.modules import publish

publish(__name__)
