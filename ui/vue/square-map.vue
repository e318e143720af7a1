<!-- A map of small squares to pick from, with the mouse or with the arrow keys and Enter. -->
<template>
  <div class="square-map">
    <div class="map-holder" tabindex="0" role="listbox" :aria-label="label" :aria-activedescendant="`${name}-${cursor.id}`" @keydown="onKey" @focus="startCursor">
      <map-squares :name="name" :layout="layout" :map="map" @pick="pick"></map-squares>
      <svg class="map overlay" :view-box.camel="layout.box" aria-hidden="true">
        <rect v-for="{ role, square } in outlines" :key="role" :class="role" :x="square.x - 0.5" :y="square.y - 0.5" width="10.4" height="10.4"></rect>
      </svg>
    </div>
    <div class="legend" data-test="key">
      <span v-for="{ kind, words } in map.legend" :key="kind"><i :class="kind"></i>{{ words }}</span>
      <span v-for="note in map.notes" :key="note" class="wraps">{{ note }}</span>
    </div>
  </div>
</template>

<script>
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

module.exports = {
  props: ["name", "label", "layout", "map", "current", "picked"],
  data: () => ({ cursorId: null }),
  computed: {
    squares() {
      return new Map(this.layout.squares.map((square) => [square.id, square]));
    },
    cursor() {
      return this.squares.get(this.cursorId) || this.layout.squares[0];
    },
    outlines() {
      const ids = { current: this.current, picked: this.picked, cursor: this.cursor.id };
      return Object.entries(ids).flatMap(([role, id]) => (this.squares.has(id) ? [{ role, square: this.squares.get(id) }] : []));
    },
  },
  methods: {
    startCursor() {
      this.cursorId = this.picked ?? this.current ?? this.cursorId;
    },
    pick(id) {
      this.cursorId = id;
      this.$emit("pick", id);
    },
    onKey(event) {
      if (event.key in DIRECTIONS) this.move(...DIRECTIONS[event.key]);
      else if (event.key === "Enter" || event.key === " ") this.pick(this.cursor.id);
      else return;
      event.preventDefault();
    },
    // To the nearest square in line that way.
    move(east, south) {
      const { x, y } = this.cursor;
      const distance = (square) => (square.x - x) * east + (square.y - y) * south;
      const inLine = this.layout.squares.filter((square) => (east ? square.y === y : square.x === x) && distance(square) > 0);
      this.cursorId = (inLine.sort((a, b) => distance(a) - distance(b))[0] || this.cursor).id;
      if (this.picked !== undefined) this.pick(this.cursorId); // an open state follows the cursor
    },
  },
};
</script>
