<!-- None of these buttons gives way to another when it is clicked, so a double click cannot hit the wrong one. -->
<template>
  <div class="toolbar run-controls">
    <span class="segments" role="group" aria-label="What to watch">
      <button v-for="mode in status.modes" :key="mode.name" :aria-pressed="String(status.mode === mode.name)" :disabled="!mode.open || working" @click="$emit('watch', mode.name)">{{ mode.label }}</button>
    </span>
    <span class="joined">
      <button :disabled="!status.canTrain || working" @click="train">{{ status.train }}</button>
      <input v-model="amount" :aria-label="`How many ${fixed.unit}`" inputmode="numeric" @keydown.enter="train" />
      <span class="muted">{{ fixed.unit }}</span>
      <button class="main" :disabled="!status.canFinish || working" @click="send('train')">{{ status.finish }}</button>
    </span>
  </div>
</template>

<script>
module.exports = {
  props: ["name", "status", "fixed", "send"],
  inject: ["remember"],
  data() {
    return { amount: this.fixed.amount };
  },
  computed: {
    working() {
      return !!this.status.work;
    },
  },
  created() {
    this.remember(this, this.name, ["amount"]);
  },
  methods: {
    train() {
      if (this.status.canTrain && !this.working) this.send("train", { amount: this.amount });
    },
  },
};
</script>
