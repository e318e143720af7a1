<!-- Cancel has the focus, and the second click of a double click counts for nothing, so no slip discards work. -->
<template>
  <dialog class="card question" aria-labelledby="question" @cancel.prevent="$emit('choose', null)">
    <p id="question">{{ question.text }}</p>
    <div class="options">
      <div v-for="(option, index) in question.options" :key="index" class="option">
        <button @click="$event.detail > 1 || $emit('choose', index)">{{ option.label }}</button>
        <small class="muted">{{ option.detail }}</small>
      </div>
    </div>
    <button ref="cancel" @click="$event.detail > 1 || $emit('choose', null)">Cancel</button>
  </dialog>
</template>

<script>
module.exports = {
  props: ["question"],
  watch: { question: "open" },
  mounted() {
    this.open();
  },
  beforeDestroy() {
    this.$el.close(); // which gives the focus back
  },
  methods: {
    open() {
      if (!this.$el.open) this.$el.showModal();
      this.$refs.cancel.focus();
    },
  },
};
</script>
