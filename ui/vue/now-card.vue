<!-- The moment that is drawn. -->
<template>
  <section class="card moment" :class="{ earlier: frame.back }" data-test="now">
    <div class="card-head">
      <h2>{{ frame.when }} <small>{{ frame.back ? "" : moment.remark }}</small></h2>
      <button v-if="frame.back" class="small main" @click="$emit('now')">Back to now</button>
    </div>
    <div class="beside">
      <crossing-view v-if="moment.crossing" :crossing="moment.crossing"></crossing-view>
      <div class="grow">
        <value-bars v-if="moment.values" :values="moment.values"></value-bars>
        <slot></slot>
      </div>
    </div>
    <p class="senses" data-test="senses">{{ moment.words }}</p>
  </section>
</template>

<script>
module.exports = {
  props: ["frame"],
  computed: {
    moment() {
      return this.frame.moment;
    },
  },
};
</script>
