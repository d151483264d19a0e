"""Branch and cut over all orders at once. It wins where very many orders fit nearly as well as the best."""

from collections.abc import Iterator

from lloc_opt.engines.methods import Method
from lloc_opt.problem.net import Net

MAX_ITEMS = 128


class TreeOverAllOrders(Method):
    entry_work, trial_work = 150_000_000, 50_000_000

    @staticmethod
    def takes(net: Net) -> bool:
        return not net.ordered and net.is_triplets and len(net) > 0 and net.num_items <= MAX_ITEMS

    def steps(self) -> Iterator[None]:
        from lloc_opt.engines.search.all_orders.search import AllOrders

        best, search = self.best, AllOrders(self.best, self.run)
        while search.tree.num_open:
            search.advance()
            best.raise_bound(search.tree.bound, search.argument)
            self.work, self.bound = search.work, search.tree.estimate
            yield
