"""English function words. Contractions are here whole, so that either punctuation rule finds what it makes of them."""

STOP_WORDS = """
a about above across after again against all almost along already also although always am among an and another any
anyone anything are around as at be because been before behind being below beside between beyond both but by can
cannot could did do does doing down during each either else even ever every everyone everything few for from further
had has have having he hence her here hers herself him himself his how however i if in into is it its itself just
many may me might more most much must my myself neither never no none nor not nothing now of off often on once only
onto or other others otherwise ought our ours ourselves out over own per perhaps quite rather same several shall she
should since so some someone something such than that the their theirs them themselves then there therefore these they
this those though through throughout thus till to too toward towards under unless until up upon us very via was we
were what whatever when whenever where whereas wherever whether which while who whoever whom whose why will with within
without would yet you your yours yourself yourselves
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't he's here's i'm i've isn't it's mightn't mustn't
needn't shan't she's shouldn't that's there's they'd they'll they're they've wasn't we've weren't what's who's won't
wouldn't you'd you'll you're you've d ll m re s t ve
"""
