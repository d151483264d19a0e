"""Branch and cut over all orders at once. It wins where very many orders fit nearly as well as the best."""

from lloc_opt.engines.search.order_by_order import OrderByOrder
from lloc_opt.engines.search.order_source import OrderSource
from lloc_opt.problem.net import Net
from lloc_opt.problem.proofs import ListedOrders

MAX_ITEMS = 128


class TreeOverAllOrders(OrderByOrder):
    """An order on which the tree has settled goes to its gap problem, whose nodes cost far less."""

    trial_work = 50_000_000

    @staticmethod
    def takes(net: Net) -> bool:
        return not net.ordered and net.is_triplets and len(net) > 0 and net.num_items <= MAX_ITEMS

    def source(self) -> OrderSource:
        from lloc_opt.engines.search.all_orders.search import AllOrders, Tables

        search = AllOrders(self.best, self.run, Tables.of(self.best.net))
        if proof := self.best.proof:
            self._listed = ListedOrders(proof.spool, 0, {"cover": "statements"}, search.lines)
        return search
