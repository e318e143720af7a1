<!-- The taxi's map. A square is 100 across, and a place is [row, column]. -->
<template>
  <svg class="taxi-map" :view-box.camel="`-6 -6 ${size + 12} ${size + 12}`" role="img" aria-label="The taxi's map">
    <g v-for="(square, index) in scene.squares" :key="index" :transform="at(square.at)">
      <rect class="square" width="100" height="100"></rect>
      <rect class="shade" width="100" height="100" :opacity="0.42 * square.shade"></rect>
      <text v-if="square.angle === null" class="word" x="50" y="56">{{ square.action }}</text>
      <path v-else class="arrow" d="M18 0L0 -14v9h-18v10h18v9z" :transform="`translate(50 50) rotate(${square.angle})`"></path>
      <text class="value" x="50" y="92">{{ square.value }}</text>
    </g>
    <rect v-for="place in scene.loop" :key="`loop ${place}`" class="loop" x="6" y="6" width="88" height="88" rx="8" :transform="at(place)"></rect>
    <circle v-if="scene.start" class="start" cx="50" cy="50" r="29" :transform="at(scene.start)"></circle>
    <g v-for="(stand, index) in world.stands" :key="stand.name" :transform="at(stand.at)">
      <rect x="7" y="7" width="23" height="23" rx="5" :fill="['#d5402b', '#11875a', '#a87400', '#1f6fc0'][index]"></rect>
      <text class="stand" x="18.5" y="24">{{ stand.name }}</text>
    </g>
    <path class="flag" d="M70 33V7l22 8l-20 8v10z" :transform="at(scene.destination)"></path>
    <path v-if="scene.passenger" class="person" :d="person" :transform="`${at(scene.passenger)} translate(50 19)`"></path>
    <path class="wall" :d="walls"></path>
    <g class="moving" :style="taxiStyle">
      <path class="taxi" d="M-31 12v-11q0-5 5-6l9-2l6-11h24l7 11l7 2q4 1 4 6v11z"></path>
      <path class="window" d="M-12 -7l4-8h19l5 8z"></path>
      <circle v-for="x in [-17, 17]" :key="x" class="wheel" :cx="x" cy="13" r="6"></circle>
      <path v-if="!scene.passenger" class="person" :d="person" transform="translate(1 -5) scale(0.8)"></path>
    </g>
    <g v-if="scene.label && !drawn.back" class="label" :class="scene.label.tone" :transform="at(scene.taxi)">
      <rect x="16" y="76" width="68" height="21" rx="5"></rect>
      <text class="stand" x="50" y="92">{{ scene.label.text }}</text>
    </g>
  </svg>
</template>

<script>
module.exports = {
  props: ["world", "frame", "drawn", "glide"],
  data: () => ({ person: "M0 -12a5 5 0 1 0 .01 0zM-8 13v-7q0-7 8-7t8 7v7z" }),
  computed: {
    scene() {
      return this.drawn.moment.scene;
    },
    size() {
      return 100 * this.world.side;
    },
    walls() {
      const inner = this.world.walls.map(([row, column]) => `M${100 * column + 100} ${100 * row}v100`);
      return `M0 0H${this.size}V${this.size}H0z${inner.join("")}`;
    },
    taxiStyle() {
      const [row, column] = this.frame.moment.scene.taxi;
      return { transform: `translate(${100 * column + 50}px, ${100 * row + 54}px)`, transition: this.frame.moved ? `transform ${this.glide}ms` : "none" };
    },
  },
  methods: {
    at: ([row, column]) => `translate(${100 * column} ${100 * row})`,
  },
};
</script>
