"""Replace the gates of fields. Products that only one sum reads are reduced once, together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from maskc.hardware.multipliers import is_sliced
from maskc.hardware.targets import either_target
from maskc.ir.circuit import Bits, Gate, Node, multiplies_secrets, nodes_of, whole_node
from maskc.ir.words import Geometry
from maskc.logic.binary_fields import Field
from maskc.options import Options
from maskc.passes.fields.bytewise import Term, product_in_bytes
from maskc.passes.fields.comb import has_combs, product_by_combs
from maskc.passes.fields.gates import Factors, Gates, composed
from maskc.passes.fields.limbs import product_by_horner, product_by_regions, product_in_limbs
from maskc.passes.fields.planes import linear_in_planes, product_in_planes
from maskc.passes.fields.quadratic import as_quadratic
from maskc.passes.fields.wide import product_by_wide_limbs
from maskc.passes.gates.rebuild import Rebuilder
from maskc.passes.regions import Outline, Plan
from maskc.support.errors import MaskcError
from maskc.support.source import Span

_Multiply = Callable[[Gates, Field, Factors], Bits]
_MOST_PRODUCTS = 16
"""The most products that share one reduction. Their code is unrolled."""


class NothingQuadraticError(MaskcError):
    """SecH was asked for, and the circuit has no product that it applies to."""


def lower_fields(plan: Plan, options: Options, bilinear: bool = False) -> Plan:
    """With `bilinear`, a product of secrets in a large field is laid out to become one gadget."""
    sech = options.quadratic == "sech" and options.shares > 1
    combs = has_combs(plan.geometry, options.shares)

    def ways(name: str) -> tuple[_Multiply, ...]:
        if options.optimize == "size":
            return (product_by_horner,) * 3
        # A compact export takes a gadget for each product of limbs, so that all share their code.
        is_whole = bilinear and name not in plan.circuit.compact
        return (
            product_in_limbs,
            product_by_combs if combs else product_in_limbs,
            product_by_regions if is_whole else product_in_limbs,
        )

    outlines = {
        name: _Lowering(outline, plan.geometry, sech, ways(name)).run()
        if any(node.field for node in outline.export.nodes)
        else outline
        for name, outline in plan.outlines.items()
    }
    made = (node.product for outline in outlines.values() for node in outline.export.nodes)
    if sech and not any(product and product.images for product in made):
        hint = (
            f"remove it: it needs {either_target(lambda t: t.has_vectors)}, --scheme isw, "
            "a field of up to 8 bits, and one linear map g for all items"
        )
        message = "--quadratic sech finds no product x * g(x) that it can take"
        raise NothingQuadraticError(message, hint)
    return replace(plan, outlines=outlines)


def _operands(node: Node) -> tuple[Bits, ...]:
    """The operands for counting uses: all terms of a linear map together count as one."""
    return (tuple(chain(*node.operands)),) if node.gate is Gate.LINEAR else node.operands


class _Lowering:
    def __init__(
        self, outline: Outline, geometry: Geometry, sech: bool, by_secrets: tuple[_Multiply, ...]
    ) -> None:
        self._by_secrets = by_secrets
        """How to multiply in a large field, by the number of secret factors."""
        self._outline = outline
        self._nodes = outline.export.nodes
        self._geometry = geometry
        self._sech = sech
        self._rebuilder = Rebuilder(outline)
        read = [bits for node in outline.export.live_gates.values() for bits in _operands(node)]
        read += outline.export.outputs.values()
        self._uses = Counter(node for bits in read for node in nodes_of(bits))
        self._sums: dict[int, tuple[list[int], list[Bits]]] = {}
        """For the last gate of each sum of products: the product gates, and its other terms."""
        self._absorbed: set[int] = set()
        self._find_sums()

    def run(self) -> Outline:
        return self._rebuilder.run(self._region)

    def _find_sums(self) -> None:
        nodes, uses = self._nodes, self._uses
        for index, node in self._outline.export.live_gates.items():
            if node.gate is Gate.FIELD:
                self._sums[index] = [index], []
            elif node.gate is Gate.XOR and node.field:
                products: list[int] = []
                others: list[Bits] = []
                for bits in node.operands:
                    term = whole_node(bits, nodes) or 0
                    if (
                        term in self._sums
                        and (uses[term], nodes[term].field) == (1, node.field)
                        and len(products + self._sums[term][0]) <= _MOST_PRODUCTS
                    ):
                        inner_products, inner_others = self._sums.pop(term)
                        products += inner_products
                        others += inner_others
                        self._absorbed.add(term)
                    else:
                        others.append(bits)
                if products:
                    self._sums[index] = products, others

    def _region(self, gates: list[int]) -> None:
        rebuilder = self._rebuilder
        for index in (gate for gate in gates if gate not in self._absorbed):
            node = self._nodes[index]
            if node.field is None:
                rebuilder.copy(index)
            elif index in self._sums:
                products, others = self._sums[index]
                total = self._products(node.field, products)
                for other in map(rebuilder.translate, others):
                    total = self._linear(node.field, Gate.XOR, [total, other], index)
                rebuilder.new_bits[index] = total
            else:
                operands = list(map(rebuilder.translate, node.operands))
                if self._follows_a_map(node, node.field, gates[0]):
                    operands = composed(operands, rebuilder.nodes)
                rebuilder.new_bits[index] = self._linear(node.field, node.gate, operands, index)

    def _follows_a_map(self, node: Node, field: Field, first: int) -> bool:
        """Whether to merge a map of bytes with the one it reads: any such map takes two lookups."""
        inner, *others = nodes_of(_operands(node)[0]) or [-1]
        is_of_bytes = self._geometry.bytewise and node.gate is Gate.LINEAR and field.degree <= 8
        return is_of_bytes and not others and inner >= first and self._uses[inner] == 1

    def _linear(self, field: Field, gate: Gate, operands: list[Bits], index: int) -> Bits:
        span = self._nodes[index].span
        if self._geometry.bytewise or not is_sliced(field.degree):
            return self._rebuilder.add(gate, operands, span, field)
        return linear_in_planes(Gates(self._rebuilder, span), gate, operands, field.degree)

    def _products(self, field: Field, products: list[int]) -> Bits:
        translate = self._rebuilder.translate
        nodes = [self._nodes[index] for index in products]
        gates = Gates(self._rebuilder, nodes[-1].span)
        factors = [(translate(n.operands[0]), translate(n.operands[1]), n.span) for n in nodes]
        if self._geometry.bytewise and field.degree <= 8:
            terms = []
            for node, (a, b, span) in zip(nodes, factors, strict=True):
                wanted = self._sech and multiplies_secrets(node, self._nodes)
                if wanted and (found := as_quadratic(node, self._nodes)):
                    terms.append(Term((translate(found[0]),), found[1], span))
                else:
                    terms.append(Term((a, b), (), span))
            return product_in_bytes(gates, field, terms)
        if self._geometry.wide:
            return product_by_wide_limbs(gates, field, factors, self._geometry.reflected)
        if is_sliced(field.degree) and not self._geometry.bytewise:
            return product_in_planes(gates, field, factors)
        if self._geometry.bytewise:
            return product_in_limbs(gates, field, factors, bytewise=True)
        return self._large_products(gates, field, factors)

    def _large_products(self, gates: Gates, field: Field, factors: Factors) -> Bits:
        """Each product goes one of three ways, by how many of its factors are secret."""
        ways: dict[_Multiply, list[tuple[Bits, Bits, Span]]] = {}
        for each in factors:
            secrets = sum(map(self._rebuilder.is_secret, each[:2]))
            ways.setdefault(self._by_secrets[secrets], []).append(each)
        terms = [multiply(gates, field, own) for multiply, own in ways.items()]
        return gates.sum(terms, len(factors[0][0]))
