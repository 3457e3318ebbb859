(ns calva-bd.clearing
  "In compiled ClojureScript a var is a property of its namespace's object, and loading a file takes none away.")

(defonce ^:private cleared (atom nil))

(defn clear!
  "Removes the vars' values, which makes `defmulti` start afresh."
  [lib names]
  (let [object (js/goog.getObjectByName (munge lib))
        properties (when object (filter #(js-in % object) (map munge names)))]
    (reset! cleared [object (into {} (map (juxt identity #(aget object %))) properties)])
    (run! #(js-delete object %) (vec properties))))

(defn restore!
  "After a load that failed, the running program still needs them."
  []
  (let [[object values] @cleared]
    (doseq [[property value] values :when (not (js-in property object))]
      (aset object property value))))
