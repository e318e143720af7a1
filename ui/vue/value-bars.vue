<!-- Q-values as bars. `marked` has a bit for each action to point at. -->
<template>
  <div class="bars">
    <div v-for="(value, action) in values" :key="action" :class="{ marked: (marked >> action) & 1 }">
      <span>{{ (marked >> action) & 1 ? "▸ " : "" }}{{ (names || ["wait", "forward", "left", "right"])[action] }}</span>
      <span class="track"><i :style="bar(value)"></i><b :style="{ left: `${place(0)}%` }"></b></span>
      <span>{{ value.toFixed(2) }}</span>
    </div>
  </div>
</template>

<script>
module.exports = {
  props: ["values", "marked", "names"],
  methods: {
    place(value) {
      const [low, high] = [Math.min(...this.values, -1), Math.max(...this.values, 1)];
      return (100 * (value - low)) / (high - low);
    },
    bar(value) {
      return { left: `${this.place(Math.min(value, 0))}%`, right: `${100 - this.place(Math.max(value, 0))}%` };
    },
  },
};
</script>
