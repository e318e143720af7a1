<!-- Q-values as bars. -->
<template>
  <div class="bars">
    <div v-for="{ name, value, marked } in values" :key="name" :class="{ marked }">
      <span>{{ marked ? "▸ " : "" }}{{ name }}</span>
      <span class="track"><i :style="bar(value)"></i><b :style="{ left: `${place(0)}%` }"></b></span>
      <span>{{ value.toFixed(2) }}</span>
    </div>
  </div>
</template>

<script>
module.exports = {
  props: ["values"],
  methods: {
    place(value) {
      const all = this.values.map((each) => each.value);
      const [low, high] = [Math.min(...all, -1), Math.max(...all, 1)];
      return (100 * (value - low)) / (high - low);
    },
    bar(value) {
      return { left: `${this.place(Math.min(value, 0))}%`, right: `${100 - this.place(Math.max(value, 0))}%` };
    },
  },
};
</script>
