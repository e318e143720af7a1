<template>
  <svg class="taxi-map" viewBox="-6 -6 512 512" role="img" aria-label="The taxi's map">
    <g v-for="(value, cell) in frame.values" :key="cell" :transform="at(Math.floor(cell / 5), cell % 5)">
      <rect class="square" width="100" height="100"></rect>
      <rect class="shade" width="100" height="100" :opacity="shade(value)"></rect>
      <text v-if="frame.arrows[cell] > 3" class="word" x="50" y="56">{{ world.actions[frame.arrows[cell]] }}</text>
      <path v-else-if="frame.arrows[cell] >= 0" class="arrow" d="M18 0L0 -14v9h-18v10h18v9z" :transform="`translate(50 50) rotate(${[90, 270, 0, 180][frame.arrows[cell]]})`"></path>
      <text class="value" x="50" y="92">{{ value.toFixed(1) }}</text>
    </g>
    <g v-for="([row, column], stand) in world.stands" :key="`stand ${stand}`" :transform="at(row, column)">
      <rect x="7" y="7" width="23" height="23" rx="5" :fill="['#d5402b', '#11875a', '#a87400', '#1f6fc0'][stand]"></rect>
      <text class="stand" x="18.5" y="24">{{ "RGYB"[stand] }}</text>
      <path v-if="stand === frame.before.destination" class="flag" d="M70 33V7l22 8l-20 8v10z"></path>
      <path v-if="stand === frame.after.passenger" class="person" :d="person" transform="translate(50 19)"></path>
    </g>
    <path class="wall" :d="`M0 0h500v500h-500z${world.walls.map(([row, column]) => `M${100 * column + 100} ${100 * row}v100`).join('')}`"></path>
    <g :key="trip" :style="{ transform: `translate(${100 * frame.after.column + 50}px, ${100 * frame.after.row + 54}px)`, transition: `transform ${Math.min(duration, 400)}ms` }">
      <path class="taxi" d="M-31 12v-11q0-5 5-6l9-2l6-11h24l7 11l7 2q4 1 4 6v11z"></path>
      <path class="window" d="M-12 -7l4-8h19l5 8z"></path>
      <circle v-for="x in [-17, 17]" :key="x" class="wheel" :cx="x" cy="13" r="6"></circle>
      <path v-if="frame.after.passenger === 4" class="person" :d="person" transform="translate(1 -5) scale(0.8)"></path>
    </g>
    <g v-if="frame.mind.reward !== -1" :transform="at(frame.after.row, frame.after.column)">
      <rect x="57" y="30" width="40" height="20" rx="5" :fill="frame.mind.reward > 0 ? '#0a7a4b' : '#c21d12'"></rect>
      <text class="stand" x="77" y="45.5">{{ frame.mind.reward > 0 ? "+" : "" }}{{ frame.mind.reward }}</text>
    </g>
  </svg>
</template>

<script>
module.exports = {
  props: ["world", "frame", "duration"],
  data: () => ({ trip: 0, person: "M0 -12a5 5 0 1 0 .01 0zM-8 13v-7q0-7 8-7t8 7v7z" }),
  watch: {
    frame(now, before) {
      if (now.mind.state !== before.mind.target) this.trip++; // a new element does not slide in from the last trip
    },
  },
  methods: {
    at: (row, column) => `translate(${100 * column} ${100 * row})`,
    shade(value) {
      const [low, high] = [Math.min(...this.frame.values), Math.max(...this.frame.values)];
      return high > low ? (0.42 * (value - low)) / (high - low) : 0;
    },
  },
};
</script>
